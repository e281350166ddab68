package report

import (
	"io"
	"strconv"

	"cogdiag/host/internal/analysis"
)

// TagsCSV writes one row per suggested concept. An exercise's text stands in its first row, for whoever reviews them.
func TagsCSV(out io.Writer, suggestions []analysis.TagSuggestion) error {
	header := []byte("exercise,rank,concept,name,score,text\n")
	return writeParts(out, header, len(suggestions), func(dst []byte, i int) []byte {
		text := suggestions[i].Text
		for rank, concept := range suggestions[i].Concepts {
			dst = appendCells(dst, suggestions[i].Exercise, strconv.Itoa(rank+1), concept.ID, concept.Name)
			dst = append(appendFigure(dst, float32(concept.Score), ""), ',')
			dst = appendRow(dst, text)
			text = ""
		}
		return dst
	})
}
