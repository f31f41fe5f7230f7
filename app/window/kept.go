package window

import "confer/app/look"

// keptChoices are what the user chose on a page and no file stores. They live in the
// Window, since a change of theme has the pages made anew.
type keptChoices struct {
	// connectsShared is the Clients tab's switch.
	connectsShared bool
	usage          usageChoices
}

// usageChoices are the Usage tab's filters and its chosen row.
type usageChoices struct {
	search string
	// client and period are places in their lists, which never change.
	client, period int
	// project has an empty Value for all projects.
	project look.Option[string]
	// server is a control.ServerKey, or empty.
	server string
}
