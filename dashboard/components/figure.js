const SLIDE_WIDTH = 1920
const MARGIN = 16

export function render({model, view}) {
  const equivalent = element("div", {className: "equivalent", role: "img"})
  follow(model, ["description"], () => (equivalent.ariaLabel = model.description))
  const button = element("button", {className: "save", onclick: () => save(view.parent)}, "Save")
  button.ariaLabel = "Save this figure as a picture"
  return element("div", {}, equivalent, button)
}

// A figure is its plot, with the titles, readouts and tables that share a box with it.
function partsOf(box) {
  return box.child_views.flatMap((child) => {
    if (child.el.matches("[hidden], .radios, .row, .markdown, .pair")) return []
    if (child.el.matches(".box")) return partsOf(child)
    const isText = child.model.type.endsWith(".HTML") && child.container.textContent
    return child.canvas_view || isText ? [child] : []
  })
}

async function save(picture) {
  let box = picture
  const isPart = () => box === picture || box.el.matches(".tiles, .map-frame")
  while (isPart() && box.parent?.el.matches(".box:not(.columns, .stage)")) box = box.parent
  const parts = partsOf(box)
  const places = parts.map((part) => (part.canvas_view ? part.el : contents(part)).getBoundingClientRect())
  const [left, top] = ["left", "top"].map((side) => Math.min(...places.map((at) => at[side])) - MARGIN)
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...places.map((at) => at[side])) + MARGIN)
  const scale = SLIDE_WIDTH / (right - left)
  const canvas = element("canvas", {width: SLIDE_WIDTH, height: scale * (bottom - top)})
  const pen = Object.assign(canvas.getContext("2d"), {fillStyle: "white"})
  pen.fillRect(0, 0, canvas.width, canvas.height)
  pen.setTransform(scale, 0, 0, scale, -scale * left, -scale * top)
  for (const [n, part] of parts.entries()) {
    const {x, y, width, height} = places[n]
    const image = await (part.canvas_view ? plotImage(part, scale) : textImage(part, places[n]))
    pen.drawImage(image, x, y, width, height)
  }
  canvas.toBlob((blob) => offer(blob, "figure.png"))
}

function contents(pane) {
  const range = new Range()
  range.selectNodeContents(pane.container)
  return range
}

// Bokeh draws at the screen's resolution, so for a moment the screen is said to be finer.
function plotImage(plot, scale) {
  const real = Object.getOwnPropertyDescriptor(window, "devicePixelRatio")
  const repaint = () => (plot.canvas_view.resize(), plot.repaint())
  window.devicePixelRatio = scale
  repaint()
  const {canvas} = plot.export("png")
  Object.defineProperty(window, "devicePixelRatio", real)
  repaint()
  return canvas
}

async function textImage(pane, {width, height}) {
  const {font, color, writingMode, rotate, textAlign, zoom} = getComputedStyle(pane.el)
  const colours = ["ink", "grey", "faint", "wash", "wrong"].map(
    (name) => `--${name}: ${getComputedStyle(pane.el).getPropertyValue(`--${name}`)};`,
  )
  const copy = element("div", {innerHTML: pane.container.innerHTML})
  copy.style.cssText = `display: flow-root; height: 100%; ${colours.join("")}`
  Object.assign(copy.style, {font, color, writingMode, rotate, textAlign, zoom})
  copy.firstElementChild?.style.setProperty("margin-top", 0)
  copy.append(element("style", {}, pane.model.stylesheets.at(-1).css))
  const markup = new XMLSerializer().serializeToString(copy)
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">
    <foreignObject width="100%" height="100%">${markup}</foreignObject></svg>`
  const image = element("img", {src: `data:image/svg+xml,${encodeURIComponent(svg)}`})
  await image.decode()
  return image
}
