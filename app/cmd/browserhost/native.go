package main

import "sync"

// native has a clipboard of its own, and dialogs that are dismissed at once.
type native struct {
	mutex     sync.Mutex
	clipboard string
}

func (*native) Ready()                                {}
func (*native) ChooseFile() (string, error)           { return "", nil }
func (*native) ChooseSaveFile(string) (string, error) { return "", nil }
func (*native) ChooseFolder(string) (string, error)   { return "", nil }

func (n *native) CopyText(text string) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.clipboard = text
	return nil
}

func (n *native) PasteText() (string, error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.clipboard, nil
}
