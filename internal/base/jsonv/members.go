package jsonv

// Member is a key of an object, and its value.
type Member struct {
	Key   Text
	Value Value
}

// AppendObject is Object, and also appends the object's members. It finds them as it checks
// them, which spares a reader of the members a second crossing of every value.
func AppendObject(members []Member, s string) (object Value, all []Member, isObject bool) {
	s = string(Unchecked(s))
	all = members
	if !Value(s).IsObject() || checkObject(s, 0, 1, &all) != len(s) {
		return "", members, false
	}
	return Value(s), all, true
}

// AppendMembers appends an object's members.
func (v Value) AppendMembers(members []Member) []Member {
	for key, value := range v.Members() {
		members = append(members, Member{key, value})
	}
	return members
}
