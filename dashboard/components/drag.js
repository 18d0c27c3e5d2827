// A shortcut for the pointer. Sliders do the same, so keyboards and screen readers skip this.
export function render({model, view}) {
  const request = connect(model, view)
  const surface = element("div", {className: "grip", ariaHidden: "true"})
  let place = null
  let unsent = false
  async function send(settled) {
    unsent = false
    await request.busyWith(request({x: place[0], y: place[1], settled}))
    if (unsent && !request.open) send(false)
  }
  followStrokes(surface, {
    touch(now) {
      place = now
      if (request.open) unsent = true
      else send(false)
    },
    lift: () => send(true),
  })
  return surface
}
