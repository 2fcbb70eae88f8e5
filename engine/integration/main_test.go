package integration

import (
	"flag"
	"os"
	"runtime"
	"strconv"
	"testing"
)

// Most of these tests wait for timeouts, so by default more of them run at once than there are processors.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", strconv.Itoa(max(runtime.GOMAXPROCS(0), 6))); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}
