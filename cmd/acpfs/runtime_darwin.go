package main

// adviseHugePages does nothing, as macOS takes no such advice.
func adviseHugePages(uintptr, int) {}
