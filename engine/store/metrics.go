package store

// Dolt's usage reporting is off in every program that links this package.
import _ "github.com/doltswarm/doltswarm/engine/store/internal/nometrics"
