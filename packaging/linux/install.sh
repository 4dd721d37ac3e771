#!/bin/sh
# Install the FIH Toolbox for this user, with a menu entry and the `fih` command. `--remove` undoes it.
set -eu
here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
app=$data/fih-toolbox
entry=$data/applications/fih-toolbox.desktop
kind=$data/mime/packages/fih-toolbox.xml
icon=$data/icons/hicolor/scalable/apps/fih-toolbox.svg
command=$HOME/.local/bin/fih

if [ "${1:-}" = --remove ]; then
    if [ "$(readlink "$command")" = "$app/fih" ]; then rm "$command"; fi
    rm -rf "$app" "$entry" "$kind" "$icon"
    echo "The FIH Toolbox is removed."
else
    mkdir -p "${entry%/*}" "${kind%/*}" "${icon%/*}" "${command%/*}"
    if [ "$here" != "$(readlink -f "$app")" ]; then
        rm -rf "$app"
        cp -R "$here" "$app"
    fi
    cp "$app/fih-toolbox.svg" "$icon"
    cp "$app/fih-toolbox.xml" "$kind"
    [ -e "$command" ] || ln -sf "$app/fih" "$command"
    cat > "$entry" <<END
[Desktop Entry]
Type=Application
Name=FIH Toolbox
Comment=Share transaction data without its secret patterns
Exec="$app/fih-toolbox" %f
Icon=fih-toolbox
Categories=Office;
MimeType=application/x-fih-project;
END
    echo "The FIH Toolbox is in your applications menu."
fi
# A system with no desktop has neither of these.
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
