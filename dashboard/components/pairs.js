// One stop for the Tab key. The arrow keys move between the cells, and Enter or space picks one.
const ARROWS = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}

export function render({model, view}) {
  const request = connect(model, view)
  const digits = [...model.counts.keys()]
  const buttons = digits.map((label) =>
    digits.map((target) => label !== target && element("button", {
      onclick: () => request.busyWith(request({label, target})),
      onkeydown: (event) => moveFocus(event, label, target),
    })),
  )
  function moveFocus(event, row, column) {
    const [down, across] = ARROWS[event.key] ?? []
    if (down === undefined) return
    event.preventDefault()
    const leap = row + down === column + across ? 2 : 1
    buttons[row + leap * down]?.[column + leap * across]?.focus()
  }
  follow(model, ["counts", "chosen"], () => {
    for (const label of digits) {
      for (const target of digits.filter((other) => other !== label)) {
        const [button, count] = [buttons[label][target], model.counts[label][target]]
        const chosen = label === model.chosen[0] && target === model.chosen[1]
        Object.assign(button, {textContent: count ?? "", ariaPressed: chosen, tabIndex: chosen - 1})
        button.ariaLabel = `${label} to ${target}: ${count ?? "not tried yet"}`
        button.style.setProperty("--count", count ?? 0)
      }
    }
  })
  const heading = (scope) => (text) => element("th", {scope}, text)
  const row = (label) => element(
    "tr", {}, heading("row")(label), ...buttons[label].map((cell) => element("td", {}, cell || "")),
  )
  return element(
    "table",
    {className: "pairs"},
    element("thead", {}, element("tr", {}, ...["from \\ to", ...digits].map(heading("col")))),
    element("tbody", {}, ...digits.map(row)),
  )
}
