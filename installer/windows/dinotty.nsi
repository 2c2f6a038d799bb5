; The per-user installer. packaging_steps.py defines VERSION, SOURCE, CONTENTS, COMPRESSOR and OUTPUT.
; Options: /S (silent), /AUTOSTART, /FORCE (end running commands without asking), /D=FOLDER (last).

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor ${COMPRESSOR}

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Sections.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Dinotty"
; The tray's "Start at login" sets the same value.
!define RUN_KEY "Software\Microsoft\Windows\CurrentVersion\Run"
; Exit statuses of dinotty-setup.exe.
!define WAS_RUNNING 10
!define HAS_COMMANDS 20

Name "Dinotty"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\Dinotty"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_COMPONENTSPAGE_NODESC
!define MUI_FINISHPAGE_RUN "$INSTDIR\dinottyw.exe"
!insertmacro MUI_PAGE_COMPONENTS
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Status
Var Stopped

!macro Step NAME
  nsExec::Exec '"$INSTDIR\dinotty-setup.exe" ${NAME}'
  Pop $Status
!macroend

; Leaves the error flag clear if the option was given.
!macro FindOption NAME
  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 "${NAME}" $0
!macroend

; A program that is running cannot be replaced, but it can be renamed.
!macro SetAside NAME
  ${If} ${FileExists} "$INSTDIR\${NAME}"
    CreateDirectory "$INSTDIR\replaced"
    GetTempFileName $0 "$INSTDIR\replaced"
    Delete $0
    Rename "$INSTDIR\${NAME}" $0
  ${EndIf}
!macroend

!macro StopRunningCopy
  ${If} ${FileExists} "$INSTDIR\dinotty-setup.exe"
    !insertmacro Step stop
    ${If} $Status == ${HAS_COMMANDS}
      !insertmacro FindOption /FORCE
      ${If} ${Errors}
      ${AndIf} ${Cmd} `MessageBox MB_YESNO|MB_ICONEXCLAMATION|MB_DEFBUTTON2 "Commands are still running in Dinotty. End them?" /SD IDNO IDNO`
        SetErrorLevel ${HAS_COMMANDS}
        Quit
      ${EndIf}
      !insertmacro Step stop-force
    ${EndIf}
    ${If} $Status != 0
    ${AndIf} $Status != ${WAS_RUNNING}
      Abort "Dinotty could not be stopped. Quit it, and try again."
    ${EndIf}
    StrCpy $Stopped $Status
  ${EndIf}
!macroend

Section "Dinotty, on PATH and in the Start menu"
  SectionIn RO
  ; Version 0.1 has no holder, so its shells cannot be handed over.
  ${If} ${FileExists} "$INSTDIR\dinotty-setup.exe"
  ${AndIf} ${FileExists} "$INSTDIR\_internal\*.*"
    !insertmacro StopRunningCopy
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  ; The libraries go beside those of any other build. This build's own may be there, and in use.
  SetOverwrite try
  SetOutPath "$INSTDIR\${CONTENTS}"
  File /r "${SOURCE}\${CONTENTS}\*"
  SetOverwrite on
  SetOutPath "$INSTDIR"
  !insertmacro SetAside dinotty.exe
  !insertmacro SetAside dinottyw.exe
  File "${SOURCE}\*.exe"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  !insertmacro Step add-path

  ; The shortcut starts in this folder.
  SetOutPath "$PROFILE"
  CreateShortcut "$SMPROGRAMS\Dinotty.lnk" "$INSTDIR\dinottyw.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "Dinotty"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\dinottyw.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
  ; The next section sets it again if it is still wanted.
  DeleteRegValue HKCU "${RUN_KEY}" Dinotty
  ${If} $Stopped == ${WAS_RUNNING}
    Exec '"$INSTDIR\dinottyw.exe" --background'
  ${Else}
    !insertmacro FindOption /FORCE
    ${If} ${Errors}
      !insertmacro Step hand-over
    ${Else}
      !insertmacro Step hand-over-force
    ${EndIf}
    ${If} $Status != 0
      MessageBox MB_OK "The earlier Dinotty is still serving. `dinotty restart` replaces it." /SD IDOK
      SetErrorLevel $Status
    ${EndIf}
  ${EndIf}
  !insertmacro Step clear-old
SectionEnd

Section /o "Start at login" AtLogin
  WriteRegStr HKCU "${RUN_KEY}" Dinotty '"$INSTDIR\dinottyw.exe" --background'
SectionEnd

Function .onInit
  ReadRegStr $1 HKCU "${RUN_KEY}" Dinotty
  !insertmacro FindOption /AUTOSTART
  ${IfNot} ${Errors}
  ${OrIf} $1 != ""
    !insertmacro SelectSection ${AtLogin}
  ${EndIf}
FunctionEnd

; Settings, tokens and the audit log are elsewhere, and stay.
Section Uninstall
  !insertmacro StopRunningCopy
  !insertmacro Step remove-path
  DeleteRegValue HKCU "${RUN_KEY}" Dinotty
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  Delete "$SMPROGRAMS\Dinotty.lnk"
  !insertmacro Step clear-old
  RMDir /r "$INSTDIR\${CONTENTS}"
  RMDir /r "$INSTDIR\replaced"
  Delete "$INSTDIR\dinotty.exe"
  Delete "$INSTDIR\dinottyw.exe"
  Delete "$INSTDIR\dinotty-setup.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
