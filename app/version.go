package app

// Version is the release's number. A build may set it with the linker's -X flag.
var Version = "0.1.0"
