// Package generate writes seeded stores of the agents that the demo does not show, for the
// tests and the benchmark. Package synth has the others, and the made-up text.
package generate
