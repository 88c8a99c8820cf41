package diffparse_test

import (
	"fmt"

	"github.com/lensreview/lensreview/diffparse"
)

func ExampleParse() {
	diff, err := diffparse.Parse(`diff --git a/pay.go b/pay.go
--- a/pay.go
+++ b/pay.go
@@ -7,3 +7,3 @@ func Pay() {
 	lock()
-	charge(total)
+	charge(total + fee)
 	unlock()
`)
	if err != nil {
		fmt.Println(err) // diff still holds what could be read
	}
	fmt.Println(diff.Touched)
	for _, line := range diff.File("pay.go").Added() {
		fmt.Printf("%d: %q\n", line.New, line.Text)
	}
	// Output:
	// [pay.go]
	// 8: "\tcharge(total + fee)"
}
