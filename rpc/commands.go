package rpc

import (
	"fmt"
	"path/filepath"

	"go.lsp.dev/protocol"

	"automode-ls/approval"
	"automode-ls/rpc/language"
	"automode-ls/settings"
)

// The commands of workspace/executeCommand.
const (
	commandSetMode = "automode.setMode"
	commandTrust   = language.TrustCommand
)

func (s *server) executeCommand(r *request) (any, error) {
	var params struct {
		Command   string   `json:"command"`
		Arguments []string `json:"arguments"`
	}
	switch err := r.decode(&params); {
	case err != nil:
		return nil, err
	case params.Command == commandSetMode && len(params.Arguments) == 0:
		return nil, s.pickMode(r)
	case params.Command == commandSetMode && len(params.Arguments) == 1:
		to, err := approval.ParseMode(params.Arguments[0])
		if err != nil {
			return nil, invalid("%v", err)
		}
		s.changeMode("", to)
		return nil, nil
	case params.Command == commandTrust && len(params.Arguments) == 1:
		return nil, s.trustFolder(r, filepath.Clean(params.Arguments[0]))
	}
	return nil, invalid("the commands are %s [MODE] and %s FOLDER", commandSetMode, commandTrust)
}

// pickMode asks the user for a mode, and asks again before turning every review off.
func (s *server) pickMode(r *request) error {
	r.detach()
	question := fmt.Sprintf("The approval mode is %s. Change it to:", s.engine.Status("").Mode)
	names := each([]approval.Mode{approval.Plan, approval.Default, approval.AutoEdit, approval.Auto, approval.Yolo},
		func(m approval.Mode) string { return string(m) })
	title, err := s.client.choose(r.ctx, protocol.MessageTypeInfo, question, names...)
	to, unknown := approval.ParseMode(title)
	if err != nil || unknown != nil {
		return err
	}
	if to == approval.Yolo {
		const confirm = "Switch to yolo"
		title, err := s.client.choose(r.ctx, protocol.MessageTypeWarning,
			"In yolo, every call runs unreviewed unless a deny or ask rule matches it.", "Cancel", confirm)
		if title != confirm {
			return err
		}
	}
	s.changeMode("", to)
	return nil
}

// trustFolder records trust in an open folder.
func (s *server) trustFolder(r *request, root string) error {
	folder, isOpen := s.workspace.find(root)
	if !isOpen {
		return invalid("%.200q is not a workspace folder", root)
	}
	r.detach()
	if err := settings.Trust(settings.Options{Root: root}, true); err != nil {
		return err
	}
	if now := folder.store.Snapshot(); !now.Trusted {
		s.inform(r.ctx, "The folder's settings are still held back: "+now.Distrust)
	}
	return nil
}
