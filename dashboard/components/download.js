export function render({model, view}) {
  const request = connect(model, view)
  async function onclick() {
    const file = await request.busyWith(request({}))
    if (!file) return
    const bytes = Uint8Array.from(atob(file.content), (letter) => letter.charCodeAt(0))
    offer(new Blob([bytes]), file.name)
  }
  return element("button", {className: model.primary ? "primary" : "", onclick}, model.label)
}
