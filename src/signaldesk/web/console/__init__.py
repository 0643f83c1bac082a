"""The web console, under /ui.

A page is a package in `pages/`: its modules, templates, `words.toml`, and if it needs them `page.css` and `page.js`.
Every module there that has `routes` is served, behind the sign-in and the check against forged forms.

    routes = APIRouter(prefix="/ui/sources")

    @routes.get("")
    def show(visit: Visiting, page: PageNumber = 1) -> Response:
        return visit.render("sources.html", sources=list_sources(visit.app.db, paging(page)))

    @routes.post("/add")
    def add(visit: Visiting) -> Response:
        source = subscribe(visit.app.db, visit.form["url"])  # or form.parsed(Model), form.all(name), form.file(name)
        return visit.done(visit.t("added", name=source.title), undo=Undo("/ui/sources/remove", {"id": source.id}))

    {% extends "layout.html" %}
    {% block title %}{{ t("title") }}{% endblock %}
    {% block content %}
      {% call(f) ui.form("/ui/sources/add") %}{{ ui.input(f, "url", t("url")) }} {{ ui.button(t("add")) }}{% endcall %}
    {% endblock %}

- A plain `def` runs off the event loop. An `async def` must send `render` and the database to a thread itself.
- An action that raises a SignaldeskError needs no more code: the page that held the form is shown again, with the
  cause, translated by `causes/words.toml`, and what was typed. A form that is sent twice runs once.
- `t` looks in the page's words, then in the frame's. With `count=1` it prefers the key that ends in `_one`.
- `templates/ui.html` has the macros, `static/console.css` the classes, and `static/console.js` the data attributes
  for keys, live regions and acting in place. `Visit` formats times and addresses.
"""
