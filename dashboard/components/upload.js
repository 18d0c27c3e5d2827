function base64(bytes) {
  return new Promise((done, fail) => {
    const reader = new FileReader()
    reader.onload = () => done(reader.result.split(",")[1] ?? "")
    reader.onerror = () => fail(new Error("The file could not be read."))
    reader.readAsDataURL(new Blob([bytes]))
  })
}

// picture.js replaces this.
let readFile = async (file) => ({content: await base64(file)})

export function render({model, view}) {
  const request = connect(model, view)
  const input = element("input", {type: "file", accept: model.accept})
  async function send(file) {
    const refusal = `The file is too large: the limit is ${Math.round(model.most_bytes / 1e6)} MB.`
    const read = file.size > model.most_bytes
      ? {refusal}
      : await readFile(file, model).catch((error) => ({refusal: error.message}))
    input.value = "" // so that the same file can be chosen again
    await request({name: file.name, ...read})
  }
  input.onchange = () => input.files[0] && request.busyWith(send(input.files[0]))
  return element("label", {className: "button file-button"}, model.label, input)
}
