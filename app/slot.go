package app

import (
	"fmt"
	"sync"
	"time"
)

// reopenAfter is how long a failure to open a database stands before it is tried again.
const reopenAfter = 5 * time.Second

// slot is a database's folder, which is opened on first use.
type slot struct {
	device *Device
	name   string
	// repairing marks the place of a database whose folder must stay where it is.
	repairing bool
	// arrival is set for a database whose join has not finished.
	arrival *arrival

	mu       sync.Mutex
	database *Database
	err      error
	failedAt time.Time
	closed   bool
}

// open tries again after a failure, since a full or read-only disk may have been put right.
func (s *slot) open() (*Database, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.database != nil || s.closed || time.Since(s.failedAt) < reopenAfter {
		return s.database, s.err
	}
	firstTry := s.err == nil
	if s.database, s.err = s.tryOpen(); s.err != nil {
		s.err, s.failedAt = fmt.Errorf("cannot open %s: %w", s.name, s.err), time.Now()
		if firstTry {
			s.device.log.Error("cannot open a database", "error", s.err)
		}
	}
	return s.database, s.err
}

func (s *slot) tryOpen() (database *Database, err error) {
	// Dolt panics on some kinds of damage, which must not take the other databases down.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return s.device.openDatabase(s.name)
}

// closedSlot keeps a database's place in the list, and answers with reason.
func closedSlot(name string, reason error) *slot { return &slot{name: name, err: reason, closed: true} }

func (s *slot) close() error {
	s.mu.Lock()
	database := s.database
	if s.closed = true; database == nil {
		s.err = fmt.Errorf("%s has been closed", s.name)
	}
	s.mu.Unlock()
	if database == nil {
		return nil
	}
	return database.close()
}

func (s *slot) describe() DatabaseInfo {
	database, err := s.open()
	if err != nil {
		return DatabaseInfo{Name: s.name, Error: err.Error(), OnlyCopy: "This copy cannot be opened, so it may hold changes that no other device has."}
	}
	status := database.Status()
	info := DatabaseInfo{Name: s.name, Status: &status}
	switch {
	case len(status.Members) == 1 && status.Members[0].Self:
		info.OnlyCopy = "This device holds the only copy of this database."
	case status.Unshared == 1:
		info.OnlyCopy = "1 change made on this device has not reached any other."
	case status.Unshared > 1:
		info.OnlyCopy = fmt.Sprintf("%d changes made on this device have not reached any other.", status.Unshared)
	}
	return info
}
