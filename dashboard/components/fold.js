export function render({model, view}) {
  const request = connect(model, view)
  const content = element("div")
  const details = element("details", {className: "folded"}, element("summary", {}, model.label), content)
  details.ontoggle = async () => (content.innerHTML ||= await request.busyWith(request({})))
  return details
}
