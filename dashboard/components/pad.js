// Strokes go to Python as lines. Some browsers scramble whatever is read back from a canvas.
export function render({model, view}) {
  const request = connect(model, view)
  const pad = element("div", {className: "paper", role: "img"})
  pad.ariaLabel = "Drawing pad. To do without a pointer, upload a picture."
  pad.innerHTML = `<svg viewBox="0 0 1 1"><image width="1" height="1"/><path/></svg>`
  const [picture, path] = pad.firstChild.children
  let strokes = []
  let penIsDown = false
  const show = () => {
    path.setAttribute("d", strokes.map((stroke) => `M${stroke[0]} L${stroke.join(" ")}`).join(" "))
    picture.style.display = model.picture && !strokes.length ? "" : "none"
  }
  const draw = () => {
    if (penIsDown || request.open) return
    strokes = structuredClone(model.strokes)
    if (model.picture) picture.setAttribute("href", model.picture)
    show()
  }
  follow(model, ["strokes", "picture"], draw)
  followStrokes(pad, {
    touch(place, last) {
      penIsDown = true
      if (!last) strokes.push([])
      strokes.at(-1).push(place)
      show()
    },
    lift() {
      penIsDown = false
      request.busyWith(request({strokes})).then(draw)
    },
  })
  return pad
}
