package editor

import "strings"

// The keymaps.
const (
	emacsMap     = "emacs"
	viInsertMap  = "vi-insert"
	viCommandMap = "vi"
)

// Each line of these tables is a function and the keys that run it.
const (
	commonKeys = `
accept-line \r \n
backward-char \e[D \eOD
backward-word \e[1;5D \e[1;3D
beginning-of-line \e[H \eOH \e[1~
bracketed-paste-begin \e[200~
clear-screen \C-l
delete-char \e[3~
end-of-line \e[F \eOF \e[4~
forward-char \e[C \eOC
forward-search-history \C-s
forward-word \e[1;5C \e[1;3C
kill-word \e[3;5~
next-history \e[B \eOB \C-n
previous-history \e[A \eOA \C-p
quoted-insert \C-v \C-q
reverse-search-history \C-r
transpose-chars \C-t
unix-line-discard \C-u
unix-word-rubout \C-w
yank \C-y`

	emacsKeys = `
abort \C-g \C-x\C-g \e\C-g
backward-char \C-b
backward-delete-char \C-h \C-?
backward-kill-line \C-x\C-?
backward-kill-word \e\C-h \e\C-?
backward-word \eb
beginning-of-history \e<
beginning-of-line \C-a
call-last-kbd-macro \C-xe
capitalize-word \ec
character-search \C-]
character-search-backward \e\C-]
complete \t \e\e
complete-command \e!
complete-filename \e/
complete-hostname \e@
complete-username \e~
complete-variable \e$
delete-char \C-d
delete-horizontal-space \e\\
digit-argument \e- \e0 \e1 \e2 \e3 \e4 \e5 \e6 \e7 \e8 \e9
downcase-word \el
edit-and-execute-command \C-x\C-e
end-kbd-macro \C-x)
end-of-history \e>
end-of-line \C-e
exchange-point-and-mark \C-x\C-x
forward-char \C-f
forward-word \ef
history-expand-line \e^
insert-comment \e#
insert-completions \e*
kill-line \C-k
kill-word \ed
non-incremental-forward-search-history \en
non-incremental-reverse-search-history \ep
operate-and-get-next \C-o
possible-completions \e= \e?
revert-line \er \e\C-r
set-mark \C-@ \e\x20
shell-backward-word \e\C-b
shell-expand-line \e\C-e
shell-forward-word \e\C-f
shell-kill-word \e\C-d
start-kbd-macro \C-x(
transpose-words \et
undo \C-_ \C-x\C-u
upcase-word \eu
yank-last-arg \e. \e_
yank-nth-arg \e\C-y
yank-pop \ey`

	viInsertKeys = `
backward-delete-char \C-h \C-?
complete \t
menu-complete \C-n
menu-complete-backward \C-p
vi-eof-maybe \C-d
vi-movement-mode \e`

	viCommandKeys = `
abort \e \C-g
backward-char h \C-h \C-?
beginning-of-line 0
complete \\
emacs-editing-mode \C-e
end-of-line $
forward-char l \x20
insert-comment #
insert-completions *
kill-line \C-k
next-history j +
possible-completions =
previous-history k -
revert-line U
vi-append-eol A
vi-append-mode a
vi-arg-digit 1 2 3 4 5 6 7 8 9
vi-change-case ~
vi-change-char r
vi-change-to c C
vi-char-search f F t T ; ,
vi-column |
vi-delete x
vi-delete-to d D
vi-edit-and-execute-command v
vi-end-word e E
vi-eof-maybe \C-d
vi-fetch-history G
vi-first-print ^
vi-insert-beg I
vi-insertion-mode i
vi-match %
vi-next-word w W
vi-prev-word b B
vi-put p P
vi-redo .
vi-replace R
vi-rubout X
vi-search / ?
vi-search-again n N
vi-subst s S
vi-undo u
vi-yank-arg _
vi-yank-to y Y`
)

func defaultKeymaps() map[string]Keymap {
	keymaps := map[string]Keymap{}
	for name, table := range map[string]string{emacsMap: emacsKeys, viInsertMap: viInsertKeys, viCommandMap: viCommandKeys} {
		keymap := Keymap{}
		for key := ' '; key < rubout && name != viCommandMap; key++ {
			keymap[string(key)] = Binding{Function, "self-insert"}
		}
		for line := range strings.Lines(commonKeys[1:] + table) {
			fields := strings.Fields(line)
			for _, keys := range fields[1:] {
				keymap[ParseKeys(keys)] = Binding{Function, fields[0]}
			}
		}
		keymaps[name] = keymap
	}
	return keymaps
}
