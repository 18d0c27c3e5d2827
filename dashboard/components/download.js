export function render({model, view}) {
  const request = connect(model, view)
  async function onclick() {
    const file = await request.busyWith(request({}))
    if (!file) return
    const bytes = Uint8Array.from(atob(file.content), (letter) => letter.charCodeAt(0))
    const href = URL.createObjectURL(new Blob([bytes]))
    element("a", {href, download: file.name}).click()
    setTimeout(() => URL.revokeObjectURL(href), 60_000)
  }
  return element("button", {className: model.primary ? "primary" : "", onclick}, model.label)
}
