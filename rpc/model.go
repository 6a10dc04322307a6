package rpc

import (
	"automode-ls/classifier"
	"automode-ls/rpc/inert"
	"automode-ls/settings"
)

// editorModel is a model from the editor's secret store. It is never written or sent back.
type editorModel struct {
	BaseURL string `json:"baseUrl"`
	Name    string `json:"name"`
	Key     string `json:"key"`
}

// checked returns nil for no model.
func (m *editorModel) checked() (*settings.Model, error) {
	if m == nil {
		return nil, nil
	}
	if m.BaseURL == "" || m.Name == "" {
		return nil, invalid("a model needs a baseUrl and a name")
	}
	return &settings.Model{BaseURL: m.BaseURL, Name: m.Name, Key: m.Key}, nil
}

func decodeModel(r *request) (*settings.Model, error) {
	var params struct {
		Model *editorModel `json:"model"`
	}
	if err := r.decode(&params); err != nil {
		return nil, err
	}
	return params.Model.checked()
}

func (s *server) setModel(r *request) (any, error) {
	model, err := decodeModel(r)
	if err == nil {
		s.workspace.setModel(model)
	}
	return nil, err
}

func (s *server) setFailedModel(endpoint *settings.Endpoint) {
	s.failedModel.Store(endpoint)
	s.reporter.statusChanged()
}

// hasFailed reports whether the latest failure was of this folder's model, as it is set up now.
func (s *server) hasFailed(folder *settings.Snapshot) bool {
	failed := s.failedModel.Load()
	return failed != nil && *failed == folder.Endpoint
}

type modelTest struct {
	OK      bool   `json:"ok"`
	Model   string `json:"model"`
	Millis  int64  `json:"millis"`
	Problem string `json:"problem,omitzero"`
}

func (s *server) testModel(r *request) (any, error) {
	model, err := decodeModel(r)
	if err != nil {
		return nil, err
	}
	snapshot := *s.workspace.snapshots()[0]
	if model != nil {
		snapshot.Endpoint = model.Endpoint()
	}
	r.detach()
	took, err := new(classifier.Client).Probe(r.ctx, &snapshot)
	test := &modelTest{OK: err == nil, Model: inert.Line(snapshot.Endpoint.Model), Millis: took.Milliseconds()}
	if err != nil {
		test.Problem = inert.Line(err.Error())
	} else if s.hasFailed(&snapshot) {
		s.setFailedModel(nil)
	}
	return test, r.ctx.Err()
}
