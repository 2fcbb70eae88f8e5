package desktop

import (
	goruntime "runtime"

	"github.com/wailsapp/wails/v2/pkg/menu"
	"github.com/wailsapp/wails/v2/pkg/menu/keys"
	"github.com/wailsapp/wails/v2/pkg/runtime"
)

// menus only tell the page what was chosen; the frontend's MenuAction lists the actions.
func (w *window) menus() *menu.Menu {
	whenStarted := func(do func()) menu.Callback {
		return func(*menu.CallbackData) {
			<-w.started
			do()
		}
	}
	item := func(label, key, action string) *menu.MenuItem {
		var shortcut *keys.Accelerator
		if key != "" {
			shortcut = keys.CmdOrCtrl(key)
		}
		return menu.Text(label, shortcut, whenStarted(func() { w.Emit("menu", action) }))
	}
	file := menu.NewMenuFromItems(
		item("New Database…", "n", "new"), item("Open a File…", "o", "open"), item("Join…", "", "join"), menu.Separator(),
		item("Import…", "", "import"), item("Export…", "", "export"), menu.Separator(),
		item("Back Up…", "", "backup"), item("Restore a Backup…", "", "restore"),
	)
	bar := menu.NewMenu()
	if goruntime.GOOS == "darwin" {
		// Quit is in the application's menu, and copy and paste work only with an Edit menu.
		bar.Merge(menu.NewMenuFromItems(menu.AppMenu(), menu.SubMenu("File", file), menu.EditMenu()))
	} else {
		file.AddSeparator()
		file.AddText("Quit", keys.CmdOrCtrl("q"), whenStarted(func() { runtime.Quit(w.runtime) }))
		bar.Append(menu.SubMenu("File", file))
	}
	bar.Append(menu.SubMenu("View", menu.NewMenuFromItems(
		item("All Databases", "", "start"), menu.Separator(),
		item("Tables", "1", "tables"), item("SQL", "2", "sql"), item("History", "3", "history"),
		item("Conflicts", "4", "conflicts"), item("Members", "5", "members"), menu.Separator(),
		item("Light or Dark", "", "theme"),
	)))
	bar.Append(menu.SubMenu("Help", menu.NewMenuFromItems(item("About DoltSwarm", "", "about"))))
	return bar
}
