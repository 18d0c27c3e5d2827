export function render({model, view}) {
  const {entry, prefix, rows, placeholder} = model
  const field = element(rows > 1 ? "textarea" : "input", {id: "text", rows, placeholder})
  field.maxLength = model.most_characters
  const draw = () => (field.value = readEntries(prefix)[entry] ?? "")
  draw()
  onEntryChange(model, view, (changed) => changed === entry && draw())
  field.oninput = () => writeEntry(prefix + entry, field.value, view)
  const label = element("label", {htmlFor: "text", innerHTML: model.label})
  return element("div", {className: "field"}, label, field)
}
