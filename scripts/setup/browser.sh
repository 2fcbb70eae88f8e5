# The browser for the frontend's tests: the system's Chromium, or on Ubuntu, where that is a snap, Playwright's build.

plan_browser() {
  scripts/chromium.sh &>/dev/null && return
  if [[ $(distribution UBUNTU_CODENAME) ]]; then
    fetches+=(fetch_browser)
    # These bring in the libraries that Playwright's Chromium links.
    for package in libgtk-3-0t64 libnss3 libgbm1 libasound2t64 fonts-liberation; do
      want "$package" dpkg --status "$package"
    done
  else
    want chromium-headless-shell false
    want fonts-liberation dpkg --status fonts-liberation
  fi
}

fetch_browser() (
  echo "Fetching Chromium, as build/tools/chromium."
  export PLAYWRIGHT_BROWSERS_PATH=$tools/browsers
  cd frontend || exit
  npm ci --no-audit --no-fund
  npx playwright install --no-shell chromium
  ln -sf "$(node --print 'require("@playwright/test").chromium.executablePath()')" "$tools/chromium"
)
