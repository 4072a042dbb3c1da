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

for (const list of document.querySelectorAll(".checklist")) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy the checklist" });
  const said = Object.assign(document.createElement("span"), { role: "status" });
  const line = (part) => {
    const [box, text] = [part.querySelector("input"), part.textContent.trim().replace(/\s+/g, " ")];
    return box ? `- [${box.checked ? "x" : " "}] ${text}` : `\n${text}`;
  };
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText([...list.querySelectorAll(":scope > p, li")].map(line).join("\n").trim());
      said.textContent = "Copied, with your ticks.";
    } catch {
      said.textContent = "The browser refused. Select the list, and copy it by hand.";
    }
  });
  list.append(button, said);
}
