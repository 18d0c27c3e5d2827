// Reports each place that a mouse, pen or finger touches as [x, y], in shares of the surface.
function followStrokes(surface, {touch, lift}) {
  let last = null
  const move = ({clientX, clientY}) => {
    const box = surface.getBoundingClientRect()
    const place = [(clientX - box.left) / box.width, (clientY - box.top) / box.height]
    const rounded = place.map((share) => Number(Math.min(1, Math.max(0, share)).toFixed(3)))
    touch(rounded, last)
    last = rounded
  }
  surface.onpointerdown = (event) => {
    surface.setPointerCapture(event.pointerId)
    move(event)
  }
  surface.onpointermove = (event) => last && move(event)
  surface.onlostpointercapture = () => {
    last = null
    lift()
  }
}
