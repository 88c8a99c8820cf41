package workspace

// Pull says that a target is a pull request.
type Pull struct {
	// Name is the same in every round, as in "acme/shop#7".
	Name string
	// Base and Branch name its two ends, which the target gives as commits.
	Base, Branch string
	// Foreign says that the user is not known to be its author.
	Foreign bool
}
