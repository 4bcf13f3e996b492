"""PDF and Office files as real libraries write them."""

import io

from reportlab.pdfgen.canvas import Canvas

SENTENCE = "Visitors take a yellow buoy and pay the harbour master before the sun sets."


class Pdf:
    """Draws lines from the top of a page down, in points."""

    def __init__(self, **options):
        self._buffer = io.BytesIO()
        self.canvas = Canvas(self._buffer, pagesize=(612, 792), **options)
        self.y = 100

    def line(self, text, x=72, size=10, font="Times-Roman", y=None):
        self.y = self.y + 1.2 * size if y is None else y
        self.canvas.setFont(font, size)
        self.canvas.drawString(x, 792 - self.y, text)
        return self

    def lines(self, *texts, **style):
        self.y += 10
        for text in texts:
            self.line(text, **style)
        return self

    def page(self):
        self.canvas.showPage()
        self.y = 100
        return self

    def save(self):
        self.canvas.save()
        return self._buffer.getvalue()


def pdf_of(*texts, **options):
    """A page for each text."""
    pdf = Pdf(**options)
    for text in texts:
        pdf.lines(text).page()
    return pdf.save()


def saved(document):
    """The bytes of a python-docx, python-pptx, openpyxl or odfpy document."""
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def docx_of(text):
    import docx

    document = docx.Document()
    document.add_paragraph(text)
    return saved(document)
