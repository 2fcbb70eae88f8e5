package store

import (
	"strings"

	"github.com/dolthub/dolt/go/store/chunks"
	"github.com/dolthub/dolt/go/store/hash"
	"github.com/dolthub/dolt/go/store/nbs"
)

// IsTableFile reports whether a file in a store's folder is, by its name, one that never changes.
func IsTableFile(name string) bool {
	return name != chunks.JournalFileID && hash.IsValid(strings.TrimSuffix(name, nbs.ArchiveFileSuffix))
}
