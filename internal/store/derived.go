package store

import "acpfs/internal/log/ndjson"

// This file is for an agent that writes no JSON lines, but a database or a document.
// Its kind makes lines from those, and the rest of acpfs reads them like any log.

type (
	// Derived is the Storage of the lines that a Derivation makes.
	Derived = ndjson.Derived
	// Derivation says what lines are made from, such as one session's rows in a database.
	Derivation = ndjson.Derivation
	// Basis names the files that a Derivation reads, so that the cache can tell when they change.
	Basis = ndjson.Basis
	// Original is what a Derivation reads, at one moment. It writes the lines.
	Original = ndjson.Original
	// Stamp changes whenever an Original would write other lines.
	Stamp = ndjson.Stamp
)
