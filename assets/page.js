// What every page needs from a script.

// An install line must name the wheel wherever the site is served from.
for (const wheel of document.querySelectorAll("[data-wheel]")) {
  wheel.textContent = new URL(wheel.dataset.wheel, location.href);
}

function openLinkedQuestion() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  const folded = target?.closest("details");
  if (folded) {
    folded.open = true;
    target.scrollIntoView();
  }
}
addEventListener("hashchange", openLinkedQuestion);
openLinkedQuestion();
