; The per-user installer. packaging_steps.py defines VERSION, SOURCE and OUTPUT.
; Options: /S (silent), /AUTOSTART, /FORCE (end running commands without asking), /D=FOLDER (last).

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma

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
  !insertmacro StopRunningCopy
  ; A library that the new version no longer has must not be found by it.
  ${If} ${FileExists} "$INSTDIR\dinotty-setup.exe"
    RMDir /r "$INSTDIR\_internal"
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${SOURCE}\*"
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
  ${EndIf}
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
  RMDir /r "$INSTDIR\_internal"
  Delete "$INSTDIR\dinotty.exe"
  Delete "$INSTDIR\dinottyw.exe"
  Delete "$INSTDIR\dinotty-setup.exe"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
SectionEnd
