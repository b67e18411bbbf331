package luser

// This language host passes each registration on to the engine, with messages from before `protect` and `retainOnDelete`
// could be unset. It would drop an explicit false, and the child would then inherit its parent's true. The codec below
// keeps such a field. It stands in this package because the host imports no other code of ours.

import (
	"google.golang.org/grpc/encoding"
	standard "google.golang.org/grpc/encoding/proto"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

type keepingFalse struct{ encoding.Codec }

func init() {
	encoding.RegisterCodec(keepingFalse{encoding.GetCodec(standard.Name)})
}

func (codec keepingFalse) Unmarshal(data []byte, target any) error {
	if err := codec.Codec.Unmarshal(data, target); err != nil {
		return err
	}
	message, ok := target.(proto.Message)
	if !ok || proto.MessageName(message) != "pulumirpc.RegisterResourceRequest" {
		return nil
	}
	// Unknown fields are written out again as they came in.
	fields := message.ProtoReflect()
	for len(data) > 0 {
		_, kind, length := protowire.ConsumeField(data)
		if kind == protowire.VarintType && data[length-1] == 0 {
			fields.SetUnknown(append(fields.GetUnknown(), data[:length]...))
		}
		data = data[length:]
	}
	return nil
}
