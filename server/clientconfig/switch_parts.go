package clientconfig

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"confer/server/secret"
)

// switchPart has what the two kinds of switch share. What their find returns is
// only the server's name, which tells that it is off.
type switchPart struct{}

func (switchPart) isUnedited([]byte) bool { return true }
func (switchPart) backupSuffix() string   { return ".confer-switch-backup" }

func describeSwitch(server, state, how string) string {
	return fmt.Sprintf("Switches %q %s, by %s.\n", secret.Mask(server), state, how)
}

// A flagPart is the flag in a server's entry that switches it off.
type flagPart struct {
	switchPart
	format format
	path   keys
	off    bool
	// mustSayOn is set if taking the flag out would not switch the server on.
	mustSayOn bool
}

func (p flagPart) meansOff(flag gjson.Result) bool {
	if !flag.IsBool() {
		return p.mustSayOn
	}
	return flag.Bool() == p.off
}

func (p flagPart) find(text []byte) ([]byte, error) {
	doc, err := p.format.Read(text)
	flag := lookup(doc, p.path)
	if err != nil || !p.meansOff(flag) {
		return nil, err
	}
	return []byte(p.server()), nil
}

func (p flagPart) server() string { return p.path[len(p.path)-2] }

func (p flagPart) preview(_, after []byte) string {
	doc, _ := p.format.Read(after) // the plan has written it
	flag := lookup(doc, p.path)
	key := p.path[len(p.path)-1]
	if !flag.IsBool() {
		return describeSwitch(p.server(), "on", fmt.Sprintf("removing %q", key))
	}
	how := fmt.Sprintf("setting %q to %t", key, flag.Bool())
	if p.meansOff(flag) {
		return describeSwitch(p.server(), "off", how)
	}
	return describeSwitch(p.server(), "on", how)
}

func (p flagPart) addTo(text []byte) ([]byte, error) { return p.format.Set(text, p.path, p.off) }

func (p flagPart) removeFrom(text, original []byte) ([]byte, error) {
	// Set fails for an entry that cannot be edited, where Remove would do nothing.
	text, err := p.format.Set(text, p.path, !p.off)
	if err != nil {
		return nil, err
	}
	before, _ := p.format.Read(original) // it was read when it was chosen
	if p.mustSayOn || lookup(before, p.path).Exists() {
		return text, nil
	}
	return p.format.Remove(text, p.path)
}

// A listedPart is a server's name in the list of those that are off.
type listedPart struct {
	switchPart
	list keys
	name string
	// itemKey is set if the list holds objects, and is their key for the name.
	itemKey string
}

// indexIn returns where the name is in the list, or -1.
func (p listedPart) indexIn(list gjson.Result) int {
	if !list.IsArray() {
		return -1
	}
	return slices.IndexFunc(list.Array(), func(item gjson.Result) bool {
		if p.itemKey != "" {
			item = item.Get(p.itemKey)
		}
		return item.Str == p.name
	})
}

func (p listedPart) index(text []byte) (int, error) {
	doc, err := jsonFormat.Read(text)
	return p.indexIn(lookup(doc, p.list)), err
}

func (p listedPart) find(text []byte) ([]byte, error) {
	i, err := p.index(text)
	if i < 0 {
		return nil, err
	}
	return []byte(p.name), nil
}

func (p listedPart) preview(_, after []byte) string {
	list := p.list
	if list[0] == sectionsKey {
		list = list[2:] // a note names the project
	}
	name := strings.Join(list, ".")
	i, _ := p.index(after) // the plan has written it
	if i < 0 {
		return describeSwitch(p.name, "on", "taking it out of the list "+name)
	}
	return describeSwitch(p.name, "off", "adding it to the list "+name)
}

func (p listedPart) addTo(text []byte) ([]byte, error) {
	i, err := p.index(text)
	if err != nil || i >= 0 {
		return text, err
	}
	if p.itemKey != "" {
		return jsonFormat.Append(text, p.list, map[string]string{p.itemKey: p.name})
	}
	return jsonFormat.Append(text, p.list, p.name)
}

func (p listedPart) removeFrom(text, _ []byte) ([]byte, error) {
	i, err := p.index(text)
	if err != nil || i < 0 {
		return text, err
	}
	text, err = jsonFormat.Remove(text, p.list.with(strconv.Itoa(i)))
	if err != nil {
		return nil, err
	}
	text, err = p.removeFrom(text, nil) // it may be listed twice
	if err != nil {
		return nil, err
	}
	return withoutEmpty(text, p.list)
}

// withoutEmpty removes a list that is empty, and the tables that held nothing else.
// The backup cannot tell that they are Confer's once a second server was switched.
func withoutEmpty(text []byte, path keys) ([]byte, error) {
	for ; len(path) > 0; path = path[:len(path)-1] {
		doc, err := jsonFormat.Read(text)
		if err != nil {
			return nil, err
		}
		isEmpty := strings.Trim(lookup(doc, path).Raw, "[]{} \t\r\n") == ""
		if !isEmpty {
			break
		}
		text, err = jsonFormat.Remove(text, path)
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}
