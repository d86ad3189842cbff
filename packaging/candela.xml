<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-candela-project">
    <comment>Candela project</comment>
    <sub-class-of type="text/plain"/>
    <icon name="candela"/>
    <glob pattern="*.candela"/>
  </mime-type>
  <!-- Older databases know no PLY, and take an OBJ with no known first line for a drawing. -->
  <mime-type type="model/x-ply">
    <comment>PLY 3D model</comment>
    <glob pattern="*.ply"/>
  </mime-type>
  <mime-type type="model/obj">
    <glob pattern="*.obj" weight="60"/>
  </mime-type>
</mime-info>
