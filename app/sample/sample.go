// Package sample holds the database that a new user can try the app with.
package sample

import _ "embed" // for Stockroom

// Stockroom is a MySQL script that makes a small stockroom: suppliers, locations, items and stock movements.
//
//go:embed stockroom.sql
var Stockroom string
