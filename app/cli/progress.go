package cli

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress draws a bar on a terminal, and nothing elsewhere. It discards
// errors, since a bar that cannot be drawn is no reason to stop the work.
type progress struct {
	terminal io.Writer
	title    string

	mutex sync.Mutex
	bar   *progressbar.ProgressBar
	total int64
}

func (in *invocation) progress(title string) *progress {
	if !in.Terminal {
		return &progress{}
	}
	return &progress{terminal: in.Err, title: title}
}

func (p *progress) report(done, total int64) { p.show(p.title, done, total) }

// show draws a spinner when the total is 0.
func (p *progress) show(title string, done, total int64) {
	if p.terminal == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if total <= 0 {
		total = -1
	}
	if p.bar == nil || total != p.total {
		p.finishBar()
		p.total, p.bar = total, progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.terminal),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	p.bar.Describe(title)
	_ = p.bar.Set64(done)
}

func (p *progress) erase() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.finishBar()
}

func (p *progress) finishBar() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
