/** A shortcut must not act on the screen behind a dialog. */
export function outsideDialogs(action: () => void) {
  return () => {
    if (!document.querySelector('[role="dialog"]')) action()
  }
}
