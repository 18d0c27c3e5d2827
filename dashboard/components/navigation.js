const DRAG_AT_REST_MS = 120 // browsers limit how often a page may write its address

export function render({model, view}) {
  const request = connect(model, view)
  const links = model.chapters.map(({key, title}) => {
    const pips = element("span", {className: "pips", ariaHidden: "true"})
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return
      event.preventDefault()
      unfold(false)
      request.busyWith(request({chapter: key}))
    }
    return element("a", {onclick}, title, pips)
  })
  const groups = []
  model.chapters.forEach(({group}, n) => {
    if (!n || (group && group !== groups.at(-1).group)) groups.push({group, members: []})
    groups.at(-1).members.push(links[n])
  })
  const list = element("div", {className: "groups"}, ...groups.map(({group, members}) => {
    const name = element("span", {ariaHidden: "true"}, group)
    return element("div", {role: "group", ariaLabel: group}, name, ...members)
  }))
  // On a phone the list folds away behind this button.
  const menu = element("button", {className: "menu", ariaExpanded: false}, "Chapters")
  const unfold = (on) => (menu.ariaExpanded = on)
  menu.onclick = () => unfold(menu.ariaExpanded !== "true")
  const nav = element("nav", {ariaLabel: "Chapters"}, menu, list)

  follow(model, ["chapters"], () => model.chapters.forEach(({met, total}, n) => {
    const pip = (_, number) => element("i", {className: number < met ? "done" : ""})
    links[n].lastChild.replaceChildren(...Array.from({length: total}, pip))
  }))

  let open = null
  follow(model, ["chapters", "view"], () => {
    model.chapters.forEach(({key, query}, n) => {
      const isOpen = key === model.view.chapter
      const parts = [`?chapter=${key}`, model.view.shared, query].filter(Boolean)
      links[n].href = isOpen ? model.view.link : parts.join("&")
      links[n].ariaCurrent = isOpen ? "page" : null
    })
    const current = links.find((link) => link.ariaCurrent)
    if (current === open) return
    // The button that turned the page has gone with it, so start again from the top.
    if (open && view.root.el.matches(":focus-within")) (menu.offsetParent ? menu : current).focus()
    menu.textContent = `Chapter ${links.indexOf(current) + 1} of ${links.length}`
    open = current
  })
  follow(model, ["ready"], () => {
    view.root.el.toggleAttribute("data-ready", model.ready)
    view.root.el.inert = !model.ready
  })
  keepHistory(model, request)
  const brand = element("span", {className: "brand"}, model.brand)
  return element("header", {className: "masthead"}, brand, nav)
}

// Each chapter that is opened is one step of the history, whose address follows its settings.
function keepHistory(model, request) {
  let written = null // the chapter of the history's present step
  let unwritten = null
  let timer = null
  let travelling = 0
  const write = (how, link) => history[how](null, "", link + location.hash)
  const flush = () => {
    if (unwritten) write("replaceState", unwritten)
    unwritten = null
  }
  const draw = () => {
    // Until Python has caught up with Back or Forward, what it says is about another step.
    if (!model.owns_address || !model.ready || travelling) return
    const {chapter, link, title} = model.view
    clearTimeout(timer)
    if (chapter === (written ?? chapter)) {
      unwritten = link
      timer = setTimeout(flush, DRAG_AT_REST_MS)
    } else {
      flush()
      write("pushState", link)
    }
    written = chapter
    document.title = title
  }
  follow(model, ["view", "ready"], draw)
  addEventListener("popstate", async () => {
    if (!model.owns_address) return
    written = unwritten = null
    travelling++
    await request.busyWith(request({link: location.search}))
    travelling--
    draw()
  })
}
