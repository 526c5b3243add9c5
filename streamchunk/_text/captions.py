"""How the caption of a figure or table starts, in many languages."""

import re
from typing import Final

_FIGURES = (
    "Figure|FIGURE|Fig\\.|图|図|圖|그림|Abbildung|Abb\\.|Bild|Figura|Figuur|Figur|Afbeelding|Imagen"
    "|Imagem|Immagine|Ilustración|Gráfico|Graphique|Rysunek|Rys\\.|Obrázek|Obr\\.|Slika|Kuva|Şekil"
    "|Рисунок|Рис\\.|Малюнок|Фигура|Εικόνα|Σχήμα|Hình|Gambar|รูปที่|ภาพที่|चित्र|الشكل|شكل|شکل|איור"
)
_TABLES = (
    "Table|TABLE|Tab\\.|表|표|Tabelle|Tableau|Tabla|Cuadro|Tabela|Tabella|Tabel|Tabell|Tabulka"
    "|Taulukko|Tablo|Таблица|Таблиця|Табл\\.|Πίνακας|Bảng|ตารางที่|तालिका|الجدول|جدول|טבלה"
)
CAPTION: Final = re.compile(
    rf"[*_>\s]{{0,8}}+(?:(?:{_TABLES}|{_FIGURES}|FIG|Listing)[ \xa0]?[\dIVXS]|\d+\. (?:ábra|tábl))"
)
FIGURE_CAPTION: Final = re.compile(
    rf"(?:<\w[^<>]{{0,60}}>|[*_]{{0,3}})(?:(?:{_FIGURES})[ \xa0]?\d|\d+\. ábra)"
)
