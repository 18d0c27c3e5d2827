const KEYS_AT_REST_MS = 450
const PLAY_MS = 350

export function render({model, view}) {
  const request = connect(model, view)
  const input = element("input", {type: "range", id: "slider"})
  const shown = element("span", {className: "value", ariaHidden: "true"})
  const label = element("label", {htmlFor: "slider"}, model.label)
  const value = () => model.options[input.value] ?? Number(input.value)
  const show = (number) => {
    shown.textContent = input.ariaValueText = number.toFixed(model.decimals) + model.unit
  }
  const draw = () => {
    const {start, end, step, options} = model
    Object.assign(input, {min: start, max: end, step})
    if (request.open) return // the hand is ahead of Python: do not pull the slider back
    input.value = options.length ? options.indexOf(model.value) : model.value
    show(model.value)
  }
  follow(model, ["value", "end"], draw)

  // One move is under way at a time and only the newest waits, so a fast drag leaves no backlog.
  let unsent = false
  async function send(settled) {
    unsent = false
    await request.busyWith(request({value: value(), settled}))
    if (unsent && !request.open) send(false)
    else draw()
  }
  function move() {
    clearTimeout(resting)
    show(value())
    if (request.open) unsent = true
    else send(false)
  }

  // Arrow keys pass through values too, so the student has settled only once they rest.
  let resting = null
  let byKeyboard = false
  input.oninput = move
  input.addEventListener("pointerdown", () => (byKeyboard = false))
  input.addEventListener("keydown", () => (byKeyboard = true))
  input.onchange = () => byKeyboard || send(true)
  input.onkeyup = ({key}) => {
    if (key !== "Tab") resting = setTimeout(() => send(true), KEYS_AT_REST_MS)
  }

  const slider = element("div", {className: "range field"}, label, shown, input)
  if (!model.playable) return slider
  return element("div", {className: "player"}, playButton(input, move), slider)
}

function playButton(input, move) {
  const button = element("button", {className: "primary"}, "Play")
  let timer = null
  const pause = () => {
    timer = clearInterval(timer)
    button.textContent = "Play"
  }
  const advance = () => {
    if (!input.isConnected) return pause()
    input.value = input.value === input.max ? 0 : Number(input.value) + 1
    move()
    if (input.value === input.max) pause()
  }
  input.addEventListener("input", pause)
  button.onclick = () => {
    if (timer) return pause()
    button.textContent = "Pause"
    timer = setInterval(advance, PLAY_MS)
    advance()
  }
  return button
}
