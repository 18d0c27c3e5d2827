const HAND_AT_REST_MS = 80

export function render({model, view}) {
  const request = connect(model, view)
  const bar = element("progress", {ariaLabel: model.label})
  let movedAt = 0
  const onInput = () => (movedAt = performance.now())
  document.addEventListener("input", onInput)
  model.on("remove", () => document.removeEventListener("input", onInput))

  let news = () => {}
  async function work() {
    await sleep(0)
    while (model.share !== null && !view.is_destroyed) {
      while (performance.now() < movedAt + HAND_AT_REST_MS) await sleep(HAND_AT_REST_MS / 4)
      const computed = new Promise((done) => (news = done))
      await request.untilAnswered(() => ({}))
      await computed
      await sleep(0)
    }
  }
  follow(model, ["share", "slices"], () => {
    Object.assign(bar, {hidden: model.share === null, value: model.share ?? 0})
    news()
    if (!request.open) request.busyWith(work())
  })
  return element("div", {className: "progress"}, bar)
}
