"""Self-contained web pages, from templates that extend page.html."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_page(template: str, **values: object) -> str:
    """`template` is a path below the package."""
    # Autoescaping keeps every name and every byte of output text.
    templates = Environment(
        loader=PackageLoader("litcheck", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(values)
