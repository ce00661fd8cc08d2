package store

import (
	"acpfs/internal/base/cache"
	"acpfs/internal/base/parallel"
)

type (
	// Registry keeps one value for each thing in a store, such as a session, from one listing to the next.
	Registry[K comparable, V any] = cache.Registry[K, V]
	// Fresh keeps a value for a moment, so that a burst of requests shares one read of a directory.
	Fresh[V any] = cache.Fresh[V]
)

// ListEach lists several places at once, such as the folders of projects. It returns all that list
// finds, in order, and its errors, joined. An error stops nothing.
func ListEach[Place, Found any](places []Place, list func(Place) ([]Found, error)) ([]Found, error) {
	return parallel.Gather(places, list)
}
