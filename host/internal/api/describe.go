package api

import (
	_ "embed" // for the page's template
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
)

// operations returns the routes of a path by method.
func operations(item *huma.PathItem) map[string]*huma.Operation {
	all := map[string]*huma.Operation{
		http.MethodGet:    item.Get,
		http.MethodPost:   item.Post,
		http.MethodPut:    item.Put,
		http.MethodPatch:  item.Patch,
		http.MethodDelete: item.Delete,
	}
	maps.DeleteFunc(all, func(_ string, op *huma.Operation) bool { return op == nil })
	return all
}

func (r route) content(contentType string, of reflect.Type) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{contentType: {Schema: r.api.OpenAPI().Components.Schemas.Schema(of, true, "")}}
}

func binary() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

func (r route) describeBody(op *huma.Operation, body any) {
	switch body.(type) {
	case *none:
	case *upload:
		op.RequestBody = describedBody(r.takes, maxFileBytes)
	default:
		op.RequestBody = describedBody(r.content(jsonType, reflect.TypeOf(body).Elem()), maxBodyBytes)
		op.RequestBody.Required = !mayBeLeftOut(body)
	}
}

func describedBody(content map[string]*huma.MediaType, maxBytes int) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Content: content, Description: fmt.Sprintf("Up to %d MiB.", maxBytes>>20)}
}

func (r route) describeAnswer(op *huma.Operation, out any) {
	answer := &huma.Response{}
	op.DefaultStatus = r.status
	switch out := out.(type) {
	case none:
		op.DefaultStatus = http.StatusNoContent
	case file:
		answer.Content = map[string]*huma.MediaType{r.fileType: {Schema: binary()}}
	case selfWriter:
		answer.Content = r.content(jsonType, out.shape())
	default:
		answer.Content = r.content(jsonType, reflect.TypeOf(out))
	}
	problem := &huma.Response{Description: "Error", Content: r.content(problemType, reflect.TypeFor[ErrorModel]())}
	op.Responses = map[string]*huma.Response{strconv.Itoa(op.DefaultStatus): answer, "default": problem}
}
