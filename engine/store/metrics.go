package store

import _ "github.com/doltswarm/doltswarm/engine/store/internal/nometrics" // turns Dolt's usage reporting off in every program that links this package
