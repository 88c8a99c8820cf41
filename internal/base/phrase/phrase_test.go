package phrase

import "testing"

func TestPhrases(t *testing.T) {
	letters := []string{"a", "b", "c"}
	for _, tt := range []struct{ got, want string }{
		{Count(0, "file"), "0 files"},
		{Count(1, "file"), "1 file"},
		{Some(letters, 3, ", "), "a, b, c"},
		{Some(letters, 2, "; "), "a; b and 1 more"},
		{Cut("naïve", 3), "na"},
		{Clip("naïve", 4), "naï…"},
		{Clip("naïve", 6), "naïve"},
	} {
		if tt.got != tt.want {
			t.Errorf("got %q, want %q", tt.got, tt.want)
		}
	}
}
