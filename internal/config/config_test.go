package config

import (
	"reflect"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestTheShippedFileHasEverySettingAtItsDefault(t *testing.T) {
	var shipped Config // zero, so that a setting left out shows
	meta, err := toml.DecodeFile("../../config.toml", &shipped)
	emptyOnesDefined := meta.IsDefined("claude_dir") && meta.IsDefined("log", "file")
	if err != nil || len(meta.Undecoded()) > 0 || !reflect.DeepEqual(shipped, Default()) || !emptyOnesDefined {
		t.Errorf("got %+v and %v, want %+v", shipped, err, Default())
	}
}
