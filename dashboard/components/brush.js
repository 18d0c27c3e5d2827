const ARROWS = {ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0]}
const SPACING = 0.008 // between dabs, as a share of the picture

export function render({model, view}) {
  const request = connect(model, view)
  const surface = element("div", {className: "brush-surface", role: "application", tabIndex: 0})
  surface.ariaLabel = "Paint on the digit. Arrow keys move the brush, and space paints."
  const places = []
  async function send(settled) {
    await request.busyWith(request({places: places.splice(0), settled}))
    if (places.length && !request.open) send(false)
  }
  followStrokes(surface, {
    touch([x, y], last) {
      const [fromX, fromY] = last ?? [x, y]
      const count = Math.ceil(Math.hypot(x - fromX, y - fromY) / SPACING) || 1
      for (let n = 1; n <= count; n++) {
        places.push([fromX + ((x - fromX) * n) / count, fromY + ((y - fromY) * n) / count])
      }
      if (!request.open) send(false)
    },
    lift: () => send(true),
  })

  let cursor = [model.side / 2, model.side / 2]
  const showCursor = () => {
    surface.style.cssText = `--x: ${cursor[0]}; --y: ${cursor[1]}; --side: ${model.side}`
  }
  showCursor()
  surface.onkeydown = (event) => {
    const arrow = ARROWS[event.key]
    if (!arrow && event.key !== " ") return
    event.preventDefault()
    if (arrow) cursor = cursor.map((at, i) => Math.min(model.side - 1, Math.max(0, at + arrow[i])))
    showCursor()
    if (arrow && !event.shiftKey) return
    places.push(cursor.map((at) => (at + 0.5) / model.side))
    send(true)
  }
  return surface
}
