package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed pouchdb/package.json pouchdb/package-lock.json pouchdb/peer.mjs
var pouchFiles embed.FS

// installPouchDB puts the Node peer into the user's cache, with its packages the first time, and returns its script.
func installPouchDB(ctx context.Context, progress func(string, ...any)) (script string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	lock, err := pouchFiles.ReadFile("pouchdb/package-lock.json")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "doltswarm-bench", fmt.Sprintf("pouchdb-%.6x", sha256.Sum256(lock)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	for _, name := range []string{"package.json", "package-lock.json", "peer.mjs"} {
		content, err := fs.ReadFile(pouchFiles, "pouchdb/"+name)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o600)
		}
		if err != nil {
			return "", err
		}
	}
	script, done := filepath.Join(dir, "peer.mjs"), filepath.Join(dir, "node_modules", ".installed")
	if _, err := os.Stat(done); err == nil {
		return script, nil
	}
	progress("installing PouchDB in %s", dir)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// LevelDB's package ships built binaries, so no install script has to run.
	install := exec.CommandContext(ctx, "npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
	install.Dir = dir
	dieWithParent(install)
	if output, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("could not install PouchDB: install Node 20 and npm, or leave it out with -systems ours,dolt: %w\n%s", err, output)
	}
	return script, os.WriteFile(done, nil, 0o600)
}
