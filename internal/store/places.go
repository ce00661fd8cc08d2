package store

import "path/filepath"

// UsualPlaces is Kind.Places for a store that lies where a variable says, or else at
// patterns below the home directory.
func UsualPlaces(variable string, patterns ...string) func(getenv func(string) string) []string {
	return func(getenv func(string) string) []string {
		if dir := getenv(variable); dir != "" {
			return []string{dir}
		}
		home := getenv("HOME")
		if home == "" {
			return nil
		}
		var places []string
		for _, pattern := range patterns {
			places = append(places, filepath.Join(home, pattern))
		}
		return places
	}
}
