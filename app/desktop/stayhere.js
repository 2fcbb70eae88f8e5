// Wails lets a link replace the app with another page, and a content security policy cannot forbid that.
for (const type of ['click', 'auxclick']) {
  addEventListener(
    type,
    (event) => {
      const link = event.target.closest?.('a[href]');
      if (link && !link.getAttribute('href').startsWith('#')) event.preventDefault();
    },
    true,
  );
}
window.open = () => null;
