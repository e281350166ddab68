package server

import (
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

// maxLoaded bounds the models or profiles that one implementation keeps. The host reloads one that was dropped.
const maxLoaded = 32

// registry holds the implementations of one interface by name, and what each has loaded by digest.
type registry[Model, Loaded any] struct {
	models map[string]Model
	caches map[string]*lru.Cache[string, Loaded]
}

func (r *registry[Model, Loaded]) add(name string, model Model) {
	if r.models == nil {
		r.models, r.caches = map[string]Model{}, map[string]*lru.Cache[string, Loaded]{}
	}
	r.models[name] = model
	r.caches[name], _ = lru.New[string, Loaded](maxLoaded) // Fails only for a size below 1.
}

func (r *registry[Model, Loaded]) model(name string) (Model, error) {
	model, ok := r.models[name]
	if !ok {
		return model, sdk.Unsupported("the plugin serves no model %q with this interface", name)
	}
	return model, nil
}

func (r *registry[Model, Loaded]) loaded(handle *pb.Handle) (loaded Loaded, err error) {
	if cache, ok := r.caches[handle.GetModel()]; ok {
		if loaded, ok = cache.Get(handle.GetDigest()); ok {
			return loaded, nil
		}
	}
	return loaded, wire.ErrNotLoaded
}

// load calls build unless the handle is loaded already.
func (r *registry[Model, Loaded]) load(handle *pb.Handle, build func(Model) (Loaded, error)) (Loaded, error) {
	loaded, err := r.loaded(handle)
	if err == nil {
		return loaded, nil
	}
	model, err := r.model(handle.GetModel())
	if err != nil {
		return loaded, err
	}
	if loaded, err = build(model); err == nil {
		r.caches[handle.GetModel()].Add(handle.GetDigest(), loaded)
	}
	return loaded, err
}

// badRequest is an internal error, as the host should have caught whatever a user can correct.
func badRequest(err error) error { return fmt.Errorf("the host sent a bad request: %w", err) }

// encoded encodes what an implementation returned, unless it failed.
func encoded[Reply, Message any](encode func(Reply) *Message, reply Reply, err error) (*Message, error) {
	if err != nil {
		return nil, err
	}
	return encode(reply), nil
}

func cannotExplain(handle *pb.Handle) error {
	return sdk.Unsupported("model %s cannot explain an exercise", handle.GetModel())
}
