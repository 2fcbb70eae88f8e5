// Package nometrics turns off Dolt's usage reporting for the whole program.
//
// The Dolt driver reads its switch once, in its init. Go initializes the first
// ready package in import path order, and this one is ready as soon as os is.
// The driver must wait for gRPC, which also needs os and sorts later, so this
// package always comes first. It must import nothing but os.
package nometrics

import "os"

func init() {
	if err := os.Setenv("DOLT_METRICS_DISABLED", "1"); err != nil {
		panic(err)
	}
}
